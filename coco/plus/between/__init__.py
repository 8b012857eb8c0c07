"""The test between contexts: do two mechanisms move together?"""
