"""Who must agree to a plan, who has, and whether it may be applied now."""
