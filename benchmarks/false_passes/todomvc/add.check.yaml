name: New items are listed, counted and kept
steps:
  - open: /
  - type: "Milk\nBread\n"
    into: What needs to be done?
  - expect: What needs to be done?
    value: ""
  - expect: 2 items left
  - reload
  - expect: listitem "Milk"
  - expect: listitem "Bread"
