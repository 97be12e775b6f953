"""What whoever started Fieldmark can do without signing in: create the first account, and reset a password."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from crawlers import FieldmarkError
from webapp.models import Workspace
from webapp.services.accounts import attempts


def first_account_token() -> str | None:
    """None once there is an account, which is what makes the link work only once."""
    return None if User.objects.exists() else salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def is_first_account_token(token: str) -> bool:
    expected = first_account_token()
    return expected is not None and constant_time_compare(token, expected)


@transaction.atomic
def create_first_account(user: User, timezone: str) -> bool:
    Workspace.objects.select_for_update().get(pk=Workspace.get().pk)
    if User.objects.exists():
        return False
    user.is_superuser = True
    user.save()
    Workspace.set(timezone=timezone)
    return True


def named(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(name)).first():
        return user
    names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
    advice = f"the accounts are: {names}" if names else "`fieldmark up` prints a link that creates the first one"
    raise FieldmarkError(f"There is no account named “{name}”; {advice}.")


def reset_password(user: User, password: str) -> None:
    """It ends the account's sessions, which are tied to the password."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise FieldmarkError(error.messages[0]) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    attempts.forgive_all(user.username)
