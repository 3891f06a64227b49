"""One visual style, and the figures that chapters and reports share."""
