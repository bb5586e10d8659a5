from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotate.forms.base import Form
from annotate.models import Role


class AccountForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)
        self.fields["username"].help_text = self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."


class ProjectForm(Form):
    name = forms.CharField(label="Project name", max_length=100)


class InvitationForm(Form):
    role = forms.TypedChoiceField(
        choices=Role.choices,
        coerce=int,
        help_text="Viewers read and download. Reviewers also judge summaries and writers. Owners do all.",
    )


class TokenForm(Form):
    name = forms.CharField(label="What it is for", max_length=100)
