"""Three releases of Wagtail, each in an environment of its own, with the same content."""

import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

RELEASES = ("2.16", "4.1", "7.0")
USER, PASSWORD = "admin", "plum-orchard-42"

_SETTINGS = """
from .base import INSTALLED_APPS
INSTALLED_APPS = [*INSTALLED_APPS, "wagtail.contrib.search_promotions"]
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
"""
_MODELS = """
from django.db import models
from modelcluster.fields import ParentalKey
from wagtail import blocks
from wagtail.admin.panels import FieldPanel, InlinePanel
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Orderable, Page
from wagtail.snippets.models import register_snippet

class HomePage(Page):
    body = RichTextField(blank=True)
    content_panels = Page.content_panels + [FieldPanel("body")]

@register_snippet
class Advert(models.Model):
    text = models.CharField(max_length=80)
    def __str__(self):
        return self.text

def optional(model):
    return models.ForeignKey(model, models.SET_NULL, null=True, blank=True, related_name="+")

class EventPage(Page):
    parent_page_types = subpage_types = []
    poster = optional("wagtailimages.Image")
    programme = optional("wagtaildocs.Document")
    sponsor = optional(Advert)
    story = StreamField(
        [("heading", blocks.CharBlock()), ("quote", blocks.TextBlock())], use_json_field=True, blank=True
    )
    content_panels = Page.content_panels + [
        *map(FieldPanel, ("poster", "programme", "sponsor", "story")),
        InlinePanel("speakers", label="Speaker"),
    ]

class Speaker(Orderable):
    page = ParentalKey(EventPage, related_name="speakers")
    name = models.CharField(max_length=80)

class FormPage(AbstractForm):
    parent_page_types = subpage_types = []
    content_panels = Page.content_panels + [InlinePanel("form_fields", label="Form field")]

class FormField(AbstractFormField):
    page = ParentalKey(FormPage, related_name="form_fields")
"""
_CONTENT = f"""
import io
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.images import ImageFile
from PIL import Image as Picture
from home.models import Advert, HomePage
from wagtail.contrib.redirects.models import Redirect
from wagtail.documents.models import Document
from wagtail.images.models import Image
from wagtail.models import Collection
admin = User.objects.create_superuser({USER!r}, "admin@example.test", {PASSWORD!r})
home = HomePage.objects.get(depth=2)
for name in ("Harbour", "Orchard", "Quarry"):
    page = home.add_child(instance=HomePage(title=name, slug=name.lower(), owner=admin))
    page.save_revision(user=admin, log_action=True).publish(user=admin)
    User.objects.create_user(name.lower(), name.lower() + "@example.test", first_name=name, last_name="Keeper")
    Advert.objects.create(text=name + " tours")
    Redirect.objects.create(old_path="/old-" + name.lower(), redirect_page=page)
    Collection.get_first_root_node().add_child(name=name + " files")
    Document.objects.create(title=name + " map", file=ContentFile(b"map", name=name + ".txt"))
    Picture.new("RGB", (80, 60), "teal").save(png := io.BytesIO(), "PNG")
    Image.objects.create(title=name + " view", file=ImageFile(png, name=name + ".png"))
"""
# It is kept out of the site's tree and of the log, where other cases would meet it.
_MORE_CONTENT = """
from home.models import EventPage, FormField, FormPage, Speaker
from wagtail.contrib.forms.models import FormSubmission
from wagtail.contrib.search_promotions.models import SearchPromotion
from wagtail.models import Page, PageLogEntry
root = Page.get_first_root_node()
story = [("heading", "Welcome"), ("quote", "A fine day out")]
speakers = [Speaker(name=name, sort_order=order) for order, name in enumerate(("Ada", "Linus"))]
event = root.add_child(instance=EventPage(title="Regatta", slug="regatta", story=story, speakers=speakers))
fields = [FormField(label="Topic", field_type="singleline", sort_order=0)]
form = root.add_child(instance=FormPage(title="Enquiries", slug="enquiries", form_fields=fields))
for topic in ("Parking", "Tickets"):
    FormSubmission.objects.create(page=form, form_data={"topic": topic})
query = SearchPromotion.query.field.related_model.get("boats")
SearchPromotion.objects.create(query=query, page=event, sort_order=0)
PageLogEntry.objects.filter(page__in=[event, form]).delete()
"""
# What the code above says, and how 2.16 says it.
_IN_2_16 = {
    "from wagtail import": "from wagtail.core import",
    "wagtail.fields": "wagtail.core.fields",
    "wagtail.models": "wagtail.core.models",
    "from wagtail.admin.panels import": (
        "from wagtail.documents.edit_handlers import DocumentChooserPanel\n"
        "from wagtail.images.edit_handlers import ImageChooserPanel\n"
        "from wagtail.snippets.edit_handlers import SnippetChooserPanel\n"
        "from wagtail.admin.edit_handlers import StreamFieldPanel,"
    ),
    '*map(FieldPanel, ("poster", "programme", "sponsor", "story"))': (
        'ImageChooserPanel("poster"), DocumentChooserPanel("programme"), '
        'SnippetChooserPanel("sponsor"), StreamFieldPanel("story")'
    ),
    "use_json_field=True, ": "",
    '{"topic": topic}': """'{"topic": "%s"}' % topic""",
}


def _code_for(release, code):
    for new, old in _IN_2_16.items() if release == "2.16" else ():
        code = code.replace(new, old)
    return code


def install(work, release):
    """Returns the project's folder. What an earlier run has installed is kept, unless it is outdated."""
    python, project = work / f"w{release}" / "bin" / "python", work / f"cms{release}"
    if not python.with_name("wagtail").exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", f"wagtail=={release}.*", "setuptools"], check=True)
    models, content, more_content = (_code_for(release, code) for code in (_MODELS, _CONTENT, _MORE_CONTENT))
    recipe, stamp = _SETTINGS + models + content + more_content, project / "recipe.txt"
    if not stamp.exists() or stamp.read_text() != recipe:
        shutil.rmtree(project, ignore_errors=True)
        project.mkdir()
        subprocess.run([python.with_name("wagtail"), "start", "cms", "."], cwd=project, check=True)
        (project / "cms" / "settings" / "local.py").write_text(_SETTINGS)
        (project / "home" / "models.py").write_text(models)
        for command in (["makemigrations"], ["migrate"], ["shell", "-c", content], ["shell", "-c", more_content]):
            subprocess.run([python, "manage.py", *command, "-v0"], cwd=project, check=True)
        shutil.copy(project / "db.sqlite3", project / "first.sqlite3")
        stamp.write_text(recipe)
    return project


@contextmanager
def serving(work, release):
    """Yields the site's URL, and a function that brings back its first content."""
    project = install(work, release)

    def reset():
        with (
            closing(sqlite3.connect(project / "db.sqlite3", timeout=30)) as now,
            closing(sqlite3.connect(":memory:")) as fresh,
        ):
            with closing(sqlite3.connect(project / "first.sqlite3")) as first:
                first.backup(fresh)
            logins = now.execute("select * from django_session").fetchall()
            fresh.executemany("insert into django_session values (?, ?, ?)", logins)
            fresh.commit()
            fresh.backup(now)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [work / f"w{release}" / "bin" / "python", "manage.py", "runserver", f"127.0.0.1:{port}", "--noreload"]
    with (
        (project / "server.log").open("wb") as log,
        subprocess.Popen(command, cwd=project, stdout=log, stderr=log) as server,
    ):
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", reset
        finally:
            server.kill()
