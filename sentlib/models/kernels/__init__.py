"""CPU kernels for the recurrent and convolutional layers, with hand-written gradients.

Both kinds read a table of input rows through an index, so a batch's distinct words are multiplied by the input
kernel once each, and padded steps are never computed. Products go to BLAS or oneDNN, and Numba compiles the rest.
"""
