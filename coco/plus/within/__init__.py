"""The test within contexts: is a residual independent of what the graph says it is?"""
