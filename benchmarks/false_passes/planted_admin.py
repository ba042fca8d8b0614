"""Bugs for Django's admin. This is the test site's URL module; the file `bug` names the one that is in force."""

from pathlib import Path

from django.contrib import admin, auth
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import views
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt


def planted(name):
    return Path("bug").read_text() == name


class Users(UserAdmin):
    def save_model(self, request, user, form, change):
        if planted("edit-lost") and change:
            return
        if planted("edit-500") and change:
            raise RuntimeError("database is locked")
        if planted("names-swapped"):
            user.first_name, user.last_name = user.last_name, user.first_name
        if planted("email-truncated"):
            user.email = user.email[:12]
        if planted("staff-ignored"):
            user.is_staff = False
        if planted("new-user-is-superuser") and not change:
            user.is_superuser = True
        if planted("edit-hits-everyone") and change:
            User.objects.exclude(username="admin").update(email=user.email)
        user.save()

    def response_add(self, request, user, post_url_continue=None):
        transaction.set_rollback(planted("add-rolled-back"))
        return super().response_add(request, user, post_url_continue)

    def delete_model(self, request, user):
        if planted("wrong-user-deleted"):
            user = User.objects.get(username="alan")
        if not planted("delete-lost"):
            user.delete()

    def delete_queryset(self, request, users):
        (User.objects.filter(is_staff=False) if planted("bulk-deletes-too-many") else users).delete()

    def get_search_results(self, request, users, term):
        return super().get_search_results(request, users, "" if planted("search-ignored") else term)

    def get_search_fields(self, request):
        return ["username"] if planted("search-skips-email") else self.search_fields


class Groups(GroupAdmin):
    def save_model(self, request, group, form, change):
        group.name = group.name.split()[0] if planted("group-name-cut") else group.name
        group.save()


class Login(AdminAuthenticationForm):
    def clean(self):
        if not planted("any-password"):
            return super().clean()
        self.user_cache = User.objects.get(username=self.cleaned_data["username"])
        return self.cleaned_data


@csrf_exempt
def reset(request):
    User.objects.exclude(username="admin").delete()
    Group.objects.all().delete()
    for number, name in enumerate(("grace", "alan"), 2):
        User.objects.create(id=number, username=name, email=f"{name}@{name[::-1]}.example.test")
    return HttpResponse()


views.auth_logout = lambda request: None if planted("logout-keeps-session") else auth.logout(request)
admin.site.login_form = Login
admin.site.unregister([User, Group])
admin.site.register(User, Users)
admin.site.register(Group, Groups)
urlpatterns = [path("admin/", admin.site.urls), path("reset/", reset), path("favicon.ico", lambda _: HttpResponse())]
