from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.actions import accounts


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not accounts.may_set_up(token):
        return redirect("sign_in")
    form: UserCreationForm = UserCreationForm(request.POST or None, label_suffix="")
    form.fields["username"].help_text = form.fields["password2"].help_text = ""
    form.fields["password1"].help_text = "At least 8 characters, and not a common one."
    if form.is_valid():
        login(request, accounts.create_first_account(token, form))
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})
