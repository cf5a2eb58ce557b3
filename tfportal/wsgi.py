from django.conf import settings
from django.core.wsgi import get_wsgi_application

from tfportal.startup import start

start()
application = get_wsgi_application()

if settings.REDIS_URL:
    # With a shared broker, a request sends its jobs at once instead of leaving them to a sweep.
    import jobs.tasks  # noqa: F401
    import tfportal.celery  # noqa: F401
