"""The measurements of CoCo+ that its page in the manual reports."""
