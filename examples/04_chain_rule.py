# %% [markdown]
# # 4. If I nudge one number, how much does the result move?
#
# That ratio is the *gradient*. Along one path through a computation the slopes multiply, and
# where there are several paths their products add. That is the chain rule.

# %%
from micrograd_mlp import Value
from micrograd_mlp.debug import Debugger
from micrograd_mlp.viz import draw

x = Value(3.0)
h = 2 * x
square = h * h
y = square + h
print(Debugger(y).why(x))

# %% [markdown]
# `backward` finds every gradient in one sweep, from the result back to the inputs. That is
# backpropagation. It was made popular in 1986, though it was known before. A real nudge agrees.

# %%
y.backward()
nudged = 2 * (x.data + 1e-6)
measured = (nudged * nudged + nudged - y.data) / 1e-6
print(f"backward gives {x.grad}, and a nudge gives {measured:.4f}")

picture = draw(y)
print("Wrote", picture.save("04_chain_rule.svg"))
picture

# %% [markdown]
# **Try:** call `y.backward()` again and print `x.grad`. Why must a training loop zero the
# gradients? Then walk through it edge by edge, with `Debugger(y).interact()`.
