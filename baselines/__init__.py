"""The methods that CoCo is compared with."""
