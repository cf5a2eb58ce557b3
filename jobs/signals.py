from django.dispatch import Signal

# Sent with `job_id` when a job can start. Where nothing listens, the next sweep finds the row.
job_ready = Signal()
