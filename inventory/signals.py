from django.dispatch import Signal

# Sent with the locked `workspace` and `since`, the lowest seq that changed, inside a transaction.
# Whoever knows about plans answers by calling `inventory.history.evidence.record`.
history_changed = Signal()
