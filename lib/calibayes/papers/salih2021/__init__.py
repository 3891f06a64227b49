"""Salih and Aboudi (2021): partial linear regression with Bessel errors."""
