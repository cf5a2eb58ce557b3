from django.dispatch import Signal

# Sent with `user`, inside the transaction that deactivates them.
person_leaving = Signal()
# Sent after a change to who is active, in which group, or known by which handle or address.
people_changed = Signal()
