"""The tasks that have no policy, by reason."""

LEFT_OUT = {
    "It takes an understanding of language, which a script lacks": (
        "click-checkboxes-soft",
        "email-inbox-forward-nl",
        "email-inbox-forward-nl-turk",
        "email-inbox-nl-turk",
    ),
    "The answer is in a picture or an animation, and the policies read only text": (
        "count-sides",
        "drag-cube",
        "number-checkboxes",
        "simon-says",
    ),
    "It is a test of reflexes or timing, and a step waits for what it caused": (
        "button-delay",
        "chase-circle",
        "hover-shape",
        "moving-items",
        "stock-market",
    ),
    "It needs a curved drag, and `drag` goes in a straight line": ("draw-circle",),
}
