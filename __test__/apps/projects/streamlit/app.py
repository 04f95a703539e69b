"""An order form. Each run writes the values that the server has to state.json."""

import json
import os

import streamlit as st

st.subheader("Order desk")
state = {}
order, delivery, stock = st.tabs(["Order", "Delivery", "Stock"])

with order:
    state["customer"] = st.text_input("Customer", max_chars=20)
    state["size"] = st.selectbox("Size", ["Small", "Medium", "Large"])
    state["toppings"] = st.multiselect("Toppings", ["Basil", "Olives", "Onion", "Peppers"])
    state["gift"] = st.checkbox("Gift wrap")
    st.text_input("Voucher", disabled=True)
    if st.button("Place order", disabled=not state["customer"]):
        st.session_state.placed = True
    state["placed"] = st.session_state.get("placed", False)
    if state["placed"]:
        st.success(f"Ordered for {state['customer']}")

with delivery:
    state["distance"] = st.slider("Distance", 0, 100, 20)
    state["boxes"] = st.number_input("Boxes", 1, 10, 1)
    state["speed"] = st.radio("Speed", ["Standard", "Express"], horizontal=True)
    state["tags"] = st.multiselect("Tags", [], accept_new_options=True)

with stock:
    upload = st.file_uploader("Stock list", type="csv")
    state["upload"] = upload and upload.getvalue().decode()
    state["notes"] = st.text_area("Notes")
    if upload:
        st.write(f"{len(state['upload'].splitlines()) - 1} products")

with open("state.tmp", "w") as file:
    json.dump(state, file)
os.replace("state.tmp", "state.json")
