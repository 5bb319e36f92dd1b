"""The claims of Wu (2023), a file to a lemma or to a step of its proof."""
