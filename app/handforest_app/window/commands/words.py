"""What each command is called, the keys that run it, and what it does."""

from typing import NamedTuple


class Words(NamedTuple):
    text: str  # an ampersand marks its letter in a menu
    keys: str  # alternatives have spaces between them, and the first is shown
    tip: str


TOPICS = {
    "Sources": {
        "open": Words("&Open file…", "Ctrl+O", "Open a video, an image or a RealSense recording"),
        "folder": Words("Open &folder…", "Ctrl+Shift+O", "Open a folder of images, or an export"),
        "depth": Words("Open d&epth images…", "Ctrl+Shift+D", "Open depth PNGs that have no camera.yaml"),
        "stream": Words("Open s&tream…", "Ctrl+U", "Open a network camera by its address"),
        "demo": Words("Play the &demo", "Ctrl+D", "Play a synthetic scene, in depth and colour"),
        "exposure": Words("Lock &exposure", "X", "Hold the camera's exposure and white balance steady"),
        "close": Words("&Close source", "Ctrl+W", "Let go of the camera or file"),
    },
    "Playing": {
        "play": Words("&Play or pause", "Space", "Play or pause"),
        "back": Words("Step &back", "Left", "One frame back"),
        "forward": Words("Step &forward", "Right", "One frame forward"),
        "start": Words("Go to the &start", "Home", "The first frame"),
        "end": Words("Go to the &end", "End", "The last frame"),
        "go": Words("&Go to frame…", "Ctrl+G", "A frame by its number"),
        "slower": Words("Slo&wer", "<", "Play at half the speed"),
        "faster": Words("F&aster", ">", "Play at twice the speed"),
        "loop": Words("&Loop", "O", "Start again at the end"),
        "sequence": Words("&Images are a sequence", "Q", "Treat the folder's images as frames of a video"),
    },
    "Viewing": {
        "mask": Words("&Mask", "Ctrl+1", "Tint the hands in one colour"),
        "parts": Words("&Parts", "Ctrl+2", "Colour thumb, fingers, palm and forearm"),
        "probability": Words("Pro&bability", "Ctrl+3", "Show how likely each pixel is to be hand"),
        "cutout": Words("C&ut-out", "Ctrl+4", "Show only the hands"),
        "hands": Words("&Hands", "Ctrl+5", "Show each hand in its side's colour, with its id and points"),
        "scenery": Words("Back&ground…", "Ctrl+B", "Lay the cut-out over an image or a video"),
        "backdrop": Words("Background co&lour…", "Ctrl+Shift+B", "Lay the cut-out over a colour"),
        "on depth": Words("Draw on &depth", "D", "Show the colour-mapped depth instead of the colour"),
        "beside": Words("Colour b&eside depth", "Shift+D", "Show both pictures of a source that has both"),
        "mirror": Words("M&irror", "M", "Flip the picture. Labels and exports are not flipped"),
        "compare": Words("&Compare", "C", "Pin this model and its settings on the left, to change the right"),
        "difference": Words("Show the diffe&rence", "Shift+C", "While comparing, show where the two differ"),
        "zoom in": Words("&Zoom in", "+ = Ctrl++", "Zoom in"),
        "zoom out": Words("Zoom &out", "- Ctrl+-", "Zoom out"),
        "fit": Words("&Fit", "F Ctrl+0", "Show the whole frame"),
        "full screen": Words("Full &screen", "F11", "Show only the picture"),
    },
    "Tabs": {
        "Tune": Words("&Tune", "T", "Tune the model and its settings"),
        "Label": Words("&Label frames", "L", "Label frames, and teach the model"),
        "Inspect": Words("I&nspect", "I", "Inspect the forest"),
        "Speed": Words("Sp&eed", "S", "Plot time per stage, frame rate, delay and dropped frames"),
    },
    "Saving": {
        "snapshot": Words("&Snapshot", "Ctrl+S", "Save the picture as a PNG"),
        "record": Words("&Record", "Ctrl+R", "Record the picture to a video, until this is pressed again"),
        "record depth": Words("Record RealSense &depth", "Ctrl+Shift+R", "Record depth and colour to replay"),
        "broadcast": Words("Send to a &virtual camera", "Ctrl+Shift+V", "Let other programs use this view"),
        "export": Words("E&xport…", "Ctrl+E", "Write overlays, labels, cut-outs or tables for every frame"),
        "captures": Words("Folder for snapshots &and recordings…", "", "Choose where they go"),
    },
    "Reviewing": {
        "doubt": Words("&Next doubt", "N", "Go to the next doubtful stretch, worst first"),
        "next hand": Words("Choose the next &hand", "H", "Choose a hand without clicking it"),
        "swap": Words("S&wap side", "W", "Swap left and right for the chosen hand's whole track"),
        "remove": Words("D&elete", "Shift+Del", "Delete the chosen hand's whole track"),
        "split": Words("S&plit", "Y", "From this frame on, the chosen hand's track is another hand"),
        "join": Words("&Join", "J", "Join two tracks: press it on one, and again on the other"),
    },
    "Labelling": {
        "brush": Words("Brush", "B", "Brush: drag to paint the chosen label"),
        "eraser": Words("Eraser", "E", "Eraser: drag to make pixels unknown again"),
        "polygon": Words("Polygon", "P", "Polygon: click each corner, and double-click the last"),
        "background": Words("Background", "0", "Paint background"),
        "thumb": Words("Thumb", "1", "Paint thumb"),
        "finger": Words("Finger", "2", "Paint finger"),
        "palm": Words("Palm", "3", "Paint palm"),
        "forearm": Words("Forearm", "4", "Paint forearm"),
        "hand": Words("Hand", "5", "Paint hand, without saying which part"),
        "any side": Words("Nearest", "6", "Paint on whichever hand is nearest"),
        "left": Words("Left", "7", "Paint the left hand: the one beside the stroke, or a new one"),
        "right": Words("Right", "8", "Paint the right hand: the one beside the stroke, or a new one"),
        "thinner": Words("Thinner brush", "[", "A thinner brush"),
        "wider": Words("Wider brush", "]", "A wider brush"),
        "clip": Words("Keep parts inside the hand", "K", "Clip a part's rough strokes to the hand"),
        "grabcut": Words("&GrabCut", "G", "Grow the strokes to the whole hand, by colour"),
        "accept": Words("&Accept rest", "A", "Take the model's labels for every pixel that is not painted"),
        "undo": Words("&Undo", "Ctrl+Z", "Undo the last stroke, or edit of a track"),
        "redo": Words("&Redo", "Ctrl+Shift+Z Ctrl+Y", "Redo what was undone"),
        "delete": Words("&Delete this frame's labels", "Del", "Remove this frame's labels; undo restores"),
        "teach": Words("&Teach", "Ctrl+T", "Adapt the model to the labelled frames"),
        "labels": Words("&Choose the labels' folder…", "", "Several clips can share one folder"),
        "show labels": Words("&Show the labels' folder", "", "Open the dataset of this source's labels"),
    },
    "Inspecting": {
        "regions": Words("Outline the regions", "R", "Outline the regions in which the forest runs"),
        "usage": Words("Feature usage…", "U", "Count the features that the model's trees test"),
    },
    "The window": {
        "cancel": Words("Cancel", "Ctrl+.", "Stop the work that is shown in the status bar"),
        "reset": Words(
            "&Reset settings", "Ctrl+Shift+Backspace", "Restore the default settings; the model stays"
        ),
        "shortcuts": Words("&Shortcuts", "F1", "List the shortcuts"),
        "about": Words("&About", "", "The version and licence"),
        "quit": Words("&Quit", "Ctrl+Q", "Close the window"),
    },
}
WORDS = {name: words for topic in TOPICS.values() for name, words in topic.items()}

# What the picture itself answers to. These are listed with the shortcuts.
GESTURES = {
    "Click": "Choose a hand, to edit its track",
    "Wheel": "Zoom at the pointer",
    "Right drag": "Pan; with no tool, the left button pans too",
    "Ctrl+arrows": "Pan",
    "Alt+arrows": "Move the pointer, in Label and Inspect",
    "Shift+arrows": "Paint while moving the pointer",
    "Enter": "Click at the pointer",
    "Shift+Enter": "Close the polygon",
    "Alt+letter": "Go to the control with that letter underlined",
    "Esc": "Return to the picture, dismiss notices, drop the polygon, leave full screen",
}
