"""Keras and scikit-learn builders. They know nothing of files or of the papers' numbers.

An architecture imports Keras inside its builder, so that naming a model in a spec needs no backend.
"""
