"""Is a method calibrated?"""
