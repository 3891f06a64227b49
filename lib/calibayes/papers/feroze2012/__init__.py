"""Feroze and Aslam (2012): Bayes estimators for the error function distribution."""
