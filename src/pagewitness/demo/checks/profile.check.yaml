name: A change to the profile lasts
login: login.yaml
exclusive: profile
vars:
  bio: Counts lighthouses for a living, ${unique}
steps:
  - click: link "Profile"
  - fill: Bio
    value: ${bio}
  - click: button "Save"
  - expect_request: PUT /api/profile 200
  - expect: Saved
  - reload
  - expect: textbox "Bio"
    value: ${bio}
