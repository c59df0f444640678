"""The default estimates for several columns at once.

Part of the columns, a coarser view of them, or a model of them can only miss information, and never add any.
So several such estimates are made, and the greatest stands: that of each column alone, that of the joint
model, and that of neighbours or cells, on all the columns and on those that the model needs.
"""
