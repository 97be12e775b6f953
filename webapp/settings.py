from pathlib import Path
from typing import Any

from webapp import data_folder, environment

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_FOLDER = environment.data_folder()
PRIVATE_HOSTS = environment.names("FIELDMARK_PRIVATE_HOSTS")
PROXY = environment.outgoing_proxy()
HOST_DELAY = environment.host_delay()
PROCESSES = environment.processes()
BROWSER = environment.browser()
BROWSERS = environment.browsers()

DEBUG = False
# On PostgreSQL, the launcher replaces it with the one in the database.
SECRET_KEY = data_folder.secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.allowed_hosts()]
HTTPS_PROXY = environment.https_proxy()
METRICS_TOKEN = environment.metrics_token()

_SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": data_folder.sqlite_file(),
    "OPTIONS": {
        # A transaction that begins as a reader fails at once, instead of waiting, when it comes to write.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # Runs write the same pages again and again, so a longer log has less to move into the database.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=5000",
    },
}
DATABASES: dict[str, Any] = {"default": environment.postgresql() or _SQLITE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "webapp",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.views.middleware.content_security_policy",
    "webapp.views.middleware.secret_addresses_for_other_sites",
    "webapp.views.middleware.known_hosts_only",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # It comes first, so that a browser that has lost all its cookies is led to sign in too.
    "webapp.views.signed_out.SignInRequired",
    "webapp.views.access.ClosedToReaders",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "webapp.views.middleware.workspace_time_zone",
    "webapp.views.middleware.PlainErrors",
    "webapp.views.signed_out.buttons_lead_to_pages",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "webapp.templatetags.fieldmark"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
# The files' names do not change with a release, so browsers must ask whether theirs are current.
WHITENOISE_MAX_AGE = 0

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies are shared between all ports of a host, so Django's usual names would clash with other local applications.
SESSION_COOKIE_NAME = "fieldmark_session"
CSRF_COOKIE_NAME = "fieldmark_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS_PROXY is not None
# Fieldmark's own port has no https to redirect to.
SECURE_SSL_HOST = environment.public_name()
# For probes and scrapers on the machine itself.
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS_PROXY else 0
SILENCED_SYSTEM_CHECKS = [
    # HSTS for subdomains: at example.org, it would lock people out of every other site below it that has only http.
    "security.W005",
    # HSTS preloading: it needs the above, lets anyone have the domain built into browsers, and takes months to undo.
    "security.W021",
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = 25_000_000
# A collection's form has up to three fields for each of its crawlers, and three for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

USE_TZ = True
USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "webapp.processes.SecretHidingFormatter",
            "format": "%(asctime)s %(message)s",
            "datefmt": "%Y-%m-%d %H:%M:%S",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    # Django would warn of every address that was not found.
    "loggers": {
        "webapp": {"level": "INFO"},
        "crawlers.topics": {"level": "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        # Its pool would log every attempt to reach a server that is restarting.
        "psycopg": {"level": "ERROR"},
    },
}
