# The corridor, built from rectangles. It follows the variables that the commands change.

init python:
    def box(color, x, y, width, height):
        return Transform(Solid(color), pos=(x, y), xysize=(width, height))

    def stars(x, y, width, height):
        dice = renpy.random.Random(7)
        return [box("#dbeafe", x + dice.randrange(width), y + dice.randrange(height), 2, 2) for _ in range(40)]

    def door_leaf(stripe_x):
        stripes = [box("#eab308", stripe_x, y, 12, 22) for y in range(14, 380, 44)]
        return Fixed(Solid("#52637d"), box("#46566e", 14, 20, 92, 150), box("#46566e", 14, 190, 92, 170), *stripes)

image walls = Fixed(
    Solid("#2a374d"),
    box("#1c2638", 0, 0, 1280, 70),
    *[box("#233045", x, 70, 6, 470) for x in range(20, 1280, 260)],
    box("#182131", 0, 540, 1280, 180),
    box("#3b4c68", 0, 534, 1280, 8),
    *[box("#202b3e", 0, y, 1280, 2) for y in (570, 615, 675)],
    box("#44567a", 62, 182, 186, 166),
    box("#060a18", 70, 190, 170, 150),
    *stars(70, 190, 168, 148),
    box("#141c2b", 334, 144, 272, 396),
)

image lab = Fixed(
    Solid("#c8f5ec"),
    box("#9adfd2", 0, 300, 240, 80),
    box("#8fd3e8", 50, 70, 140, 80),
    box("#3f7f86", 30, 220, 180, 12),
    box("#3f7f86", 44, 232, 10, 86),
    box("#3f7f86", 186, 232, 10, 86),
    box("#ffffff", 80, 210, 50, 10),
    box("#f472b6", 160, 186, 16, 34),
)

image corridor = Fixed(
    "walls",
    ConditionSwitch("lights_on", Fixed(*[box("#fef9c3", x, 62, 160, 10) for x in (80, 390, 700, 1010)]), "True", "#02061766"),
    Transform("lab", xysize=(240, 380), pos=(350, 160)),
    Text("LAB", size=24, kerning=6, color="#cbd5e1", pos=(473, 104), xanchor=0.5),
    box("#141c2b", 626, 310, 34, 56),
    ConditionSwitch("door_open", Fixed(box("#4ade80", 634, 320, 18, 18)), "True", Fixed(box("#f87171", 634, 320, 18, 18))),
)

transform slide(distance):
    on appear:
        xoffset 0
    on show:
        xoffset distance
        ease 0.6 xoffset 0
    on hide:
        ease 0.6 xoffset distance

screen door():
    zorder -10
    viewport pos (350, 160) xysize (240, 380):
        fixed xysize (240, 380):
            showif not door_open:
                fixed xysize (120, 380) at slide(-120):
                    add door_leaf(106)
                fixed xysize (120, 380) xpos 120 at slide(120):
                    add door_leaf(2)
