"""The claims of the lecture on average-reward MDPs and UCRL2."""
