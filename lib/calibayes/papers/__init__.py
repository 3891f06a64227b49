"""Each source's own model, algebra, simulators and brute-force oracles. No method imports them."""
