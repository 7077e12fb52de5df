# %% [markdown]
# # 4. If I nudge one number, how much does the result move?
#
# That ratio is the *gradient*. Along one path through a computation the slopes multiply, and
# where there are several paths their products add. That is the chain rule.
#
# **Predict:** `h = 2x` and `y = h·h + h`, at `x = 3`. If `x` grows by 0.001, by how much does `y`
# grow? Along how many paths does `x` reach `y`?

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
# **Try:**
#
# 1. Call `y.backward()` again, and print `x.grad`. Why must a training loop zero the gradients?
# 2. At which `x` does a nudge not move `y`?
# 3. Walk through the backward pass with `Debugger(y).interact()`. How many shares does `h` get?
#
# **Playground:** `micrograd-mlp playground --preset chain-rule`

# %% [markdown]
# ## Answers
#
# 1. It is 52. `backward` adds to a leaf's `.grad`, so without zeroing each step would use the sum
#    of all the gradients so far.
# 2. The gradient is `(2h + 1)·2`, which is 0 at `x = -0.25`. That is the lowest point of `y`.
# 3. Three: 1 from the sum, and 6 from each side of the product.


# %%
def check_answers():
    def gradient_at(number, passes=1):
        x = Value(number)
        h = 2 * x
        y = h * h + h
        for _ in range(passes):
            y.backward()
        return x.grad

    assert gradient_at(3, passes=2) == 52 and gradient_at(-0.25) == 0
    steps = [step for step in Debugger(y).steps if step.phase == "backward" and step.node is h]
    assert sorted(step.contribution for step in steps) == [1, 6, 6]
