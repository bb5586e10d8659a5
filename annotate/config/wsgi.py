import os

from django.core.wsgi import get_wsgi_application

from annotate.config.plugins import load_plugins

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.config.settings")
application = get_wsgi_application()
load_plugins()
