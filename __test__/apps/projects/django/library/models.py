from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=40)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self):
        return self.name


class Author(Named):
    pass


class City(Named):
    pass


class Label(Named):
    pass


class Book(models.Model):
    title = models.CharField(max_length=40)
    author = models.ForeignKey(Author, models.CASCADE)
    city = models.ForeignKey(City, models.SET_NULL, null=True, blank=True)
    published = models.DateField(null=True, blank=True)
    manuscript = models.FileField(blank=True)
    # The form fields of these two shadow DOM properties of their form.
    children = models.BooleanField("for children", default=False)
    labels = models.ManyToManyField(Label, blank=True)

    def __str__(self):
        return self.title
