"""The typed language: arrays, random variables and analysis, as terms of the scalar logic."""
