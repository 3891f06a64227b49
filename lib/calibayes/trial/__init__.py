"""Our own methods, and their usual peers, against ordinary departures from their assumptions."""
