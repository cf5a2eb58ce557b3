"""Finding instances across the estate. Only masked values are stored, so no secret can be found."""
