"""The reproduction of the CoCo paper (Mameche, Vreeken and Kaltenpoth, AISTATS 2024)."""
