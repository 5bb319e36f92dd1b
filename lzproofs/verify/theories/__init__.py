"""The trusted steps for typed claims. A scalar claim loads none of them."""
