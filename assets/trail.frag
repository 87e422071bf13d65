in float across, swell;
in vec4 ink;
out vec4 colour;

void main()
{
    colour = stroke(abs(across) - swell, ink);
}
