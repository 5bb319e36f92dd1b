"""Random typed claims, and an oracle for them that follows the manual and imports no lzproofs."""
