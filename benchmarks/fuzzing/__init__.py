"""The claims that soundness.py draws, and the oracle that judges them."""
