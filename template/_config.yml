# Jupyter Book's settings. Those that you leave out are calibayes's own.
title: My book
author: its author
