# No hard multipliers, as in the peer. The target folds the layers that are not listed.
defaults: {res_type: lut}
