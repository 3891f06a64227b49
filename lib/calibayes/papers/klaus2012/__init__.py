"""Klaus's (2012) slides: empirical Bayes for expression and for mutations."""
