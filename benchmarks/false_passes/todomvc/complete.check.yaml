name: A ticked item leaves the active list, and can be cleared
steps:
  - open: /
  - type: "Milk\nBread\n"
    into: What needs to be done?
  - check: checkbox
    in: listitem "Milk"
  - expect: 1 item left
  - click: link "Active"
  - expect: listitem "Bread"
  - expect_no: Milk
  - click: Clear completed
  - click: link "All"
  - expect: listitem "Bread"
  - expect_no: Milk
