"""Scripts that prove the library's lemmas. Each bears its lemma's name, and runs only once."""
