/** What models write, and a plain reading of Markdown gets wrong. */
export const awkwardReply = String.raw`They ripen in 3~5 days, or 20~30 when cold.[^cold] A box is $4, and ten are $35.

Picked: 12
Ripe: 9

Given \(d_1 + d_2\):

$$
r = a*b*c \\ P = \{30\}
$$

**注意：**梨很软。见 http://127.0.0.1:9/pears，再摘。

האגס בשל.

| Row | Trees |
|---|---|
| 1 | pear<br>quince |

> [!TIP]
> Keep them cool.

The type is Map<string, Set<Pear>>. ![a pear](http://127.0.0.1:9/pear.png)

<script>alert(1)</script>

~~~mermaid
graph LR
  Pick --> Ripen --> Eat
~~~

[^cold]: Unless it froze.
`;
