name: An edit is kept
steps:
  - open: /
  - type: "Milk\nBread\n"
    into: What needs to be done?
  - click: Milk
    clicks: 2
  - type: " and eggs\n"
  - reload
  - expect: listitem "Milk and eggs"
