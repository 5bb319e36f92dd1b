"""The catalogue: the claims of the thesis and the lecture, a file to a lemma or proof step.

We read both sources in machine transcriptions, so "as printed" means as transcribed. A title says
what its claim's checks show, and leaves to the note what a written proof makes of that.
"""
