"""The actions, frame by frame, over an animation or a clip."""
