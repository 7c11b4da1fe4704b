"""All that the user can ask for, with its shortcut and tooltip. Menus and buttons show these."""
