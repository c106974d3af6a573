"""Replaces one of moto's methods."""


def patch(owner):
    """The decorated function takes the place of its namesake, which it receives as its first argument."""

    def decorate(function):
        original = getattr(owner, function.__name__, None)
        setattr(owner, function.__name__, lambda *args, **kwargs: function(original, *args, **kwargs))

    return decorate
