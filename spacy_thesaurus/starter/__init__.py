"""The bundled starter model: two editable source files, and the model that is built from them."""
