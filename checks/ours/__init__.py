"""Our own results: the bounds on U, and the rate of Algorithm 1's regret."""
