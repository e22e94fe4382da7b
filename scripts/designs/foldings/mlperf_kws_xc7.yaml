# The target folds the layers that are not listed.
defaults: {res_type: auto}
