"""The constants that CoCo+'s tests and search depend on. docs/coco-plus.md gives the basis of each."""

# Regressions
TERMS = 10  # smooth functions of each parent
MAX_FUNCTIONS = 120  # of all parents together
ROWS_PER_FUNCTION = 8  # that a context needs for each coefficient of its own

# The test within contexts
TOLERANCE = 0.005  # a correlation this small may be the regressions' own error, however many rows there are
NEIGHBOURS = 3  # of a row, whose residuals reveal a regression's misfit
MARGIN = 3.0  # in standard errors: how clear misfit, curvature or a shift must be before it is modelled

# The test between contexts
BETWEEN_SHARE = 0.5  # of the level, where both tests can be made
BIAS_SHARE = 0.1  # of the variance that a description leaves out, which counts as error in each number
MAX_SLOPES = 8  # in the description of a mechanism
PRIOR_ROWS = 3  # pull a context's noise variance towards the common one

# The search
LEAST_NOISE = 0.02  # as a share of a residual's variance, which a fitted hidden cause must leave
CAUSE_COST = 3.0  # in nats, for a hidden cause and for each of its children
SUMMARY_SHARE = 0.25  # of the level, for letting a further child join a cause
